<config>
  <filter>
    <states>All<min_state_time>150</min_state_time></states>
    <types>
      <type>50000001<value>1</value><value>3</value></type>
    </types>
  </filter>
</config>
