# conda env create -f environment.yml && conda activate pu-study && pu-lib figures
name: pu-study
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - filelock>=3.13
  - ipykernel>=6.17
  - ipywidgets>=7.7.1
  - jinja2>=3.1.2
  - joblib>=1.4
  - jupyter_client>=7.4.9
  - jupyter_core>=5.7
  - jupyterlab>=4.2
  - matplotlib-base>=3.9 # the -base packages leave out Qt
  - matplotlib-inline>=0.1.7
  - mistune>=3
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.0.1
  - openpyxl>=3.1
  - pandas>=2.2.2
  - papermill>=2.6
  - pooch>=1.8
  - rapidfuzz>=3.9
  - requests>=2.32.2
  - scikit-learn>=1.6.1
  - scipy>=1.14
  - seaborn-base>=0.13
  - tabulate>=0.9
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - traitlets>=5.7
  - webencodings>=0.5.1
  - pip
  - pip:
      - --editable .[als]
