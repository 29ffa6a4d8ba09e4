{%- macro rates(it) -%}
line-rate="{{ it.lines.rate() }}" branch-rate="{{ it.branches.rate() }}" complexity="{{ it.complexity }}"
{%- endmacro -%}

{%- macro listed(lines) -%}
<lines>
  {%- for (number, line) in lines.iter() %}
  {%- let share = line.branch_share() %}
            <line number="{{ number }}" hits="{{ u8::from(line.is_hit()) }}" branch="{{ share.all > 0 }}"
    {%- if share.all > 0 %} condition-coverage="{{ share.whole_percent() }}% ({{ share.hit }}/{{ share.all }})"{% endif %}/>
  {%- endfor %}
          </lines>
{%- endmacro -%}

<?xml version="1.0" encoding="UTF-8"?>
<coverage {{ rates(figures) }} lines-covered="{{ figures.lines.hit }}" lines-valid="{{ figures.lines.all }}" branches-covered="{{ figures.branches.hit }}" branches-valid="{{ figures.branches.all }}" version="threadchart {{ env!("CARGO_PKG_VERSION") }}" timestamp="{{ milliseconds }}">
  <sources>
    <source>{{ base }}</source>
  </sources>
  <packages>
    {%- for package in packages %}
    <package name="{{ package.name }}" {{ rates(package.figures) }}>
      <classes>
        {%- for class in package.classes %}
        <class name="{{ class.name }}" filename="{{ class.path }}" {{ rates(class.figures) }}>
          <methods>
          {%- for method in class.methods %}
          <method name="{{ method.name }}" signature="" {{ rates(method.figures) }}>{{ listed(method.lines) }}</method>
          {%- endfor %}
          </methods>
          {{ listed(class.lines) }}
        </class>
        {%- endfor %}
      </classes>
    </package>
    {%- endfor %}
  </packages>
</coverage>
