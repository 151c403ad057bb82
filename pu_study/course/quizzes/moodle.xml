<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{%- for name, variants in quiz.items() %}
  <question type="category">
    <category><text>$course$/top/PU/{{ name }}</text></category>
  </question>
  {%- for variant in variants %}
  <question type="numerical">
    <name><text>{{ name }} {{ loop.index }}</text></name>
    <questiontext format="html"><text><![CDATA[{{ variant.prompt|html|safe }}]]></text></questiontext>
    <generalfeedback format="html"><text><![CDATA[{{ variant.solution|html|safe }}]]></text></generalfeedback>
    <answer fraction="100"><text>{{ "%.6f"|format(variant.answer) }}</text><tolerance>{{ variant.tolerance }}</tolerance></answer>
  </question>
  {%- endfor %}
{%- endfor %}
</quiz>
