<config>
  <cutter>
    <by_time>1</by_time>
    <minimum_time>250</minimum_time>
    <maximum_time>600</maximum_time>
    <original_time>0</original_time>
  </cutter>
</config>
