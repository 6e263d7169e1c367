<config>
  <cutter>
    <minimum_time_percentage>30</minimum_time_percentage>
    <maximum_time_percentage>80</maximum_time_percentage>
  </cutter>
</config>
