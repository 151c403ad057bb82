<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{%- for name, variants in quiz.items() %}
  <question type="category">
    <category><text>$course$/top/PU/{{ name }}</text></category>
  </question>
  {%- for variant in variants %}
  <question type="{{ "multichoice" if variant is choice else "numerical" }}">
    <name><text>{{ name }} {{ loop.index }}</text></name>
    <questiontext format="html"><text><![CDATA[{{ variant|platform_text|html|safe }}]]></text></questiontext>
    <generalfeedback format="html"><text><![CDATA[{{ variant|feedback|html|safe }}]]></text></generalfeedback>
    {%- if variant is choice %}
    <single>true</single>
    <shuffleanswers>true</shuffleanswers>
    <answernumbering>ABCD</answernumbering>
    {%- for option in variant.choices %}
    <answer fraction="{{ 100 if option == variant.answer else 0 }}" format="html"><text><![CDATA[{{ option|html|safe }}]]></text></answer>
    {%- endfor %}
    {%- else %}
    <answer fraction="100"><text>{{ variant.answer|number(variant) }}</text><tolerance>{{ variant.tolerance|number(variant) }}</tolerance></answer>
    {%- endif %}
  </question>
  {%- endfor %}
{%- endfor %}
</quiz>
