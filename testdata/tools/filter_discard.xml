<config>
  <filter>
    <discard_states>1</discard_states>
    <types use="discard">
      <type>42000050</type>
    </types>
  </filter>
</config>
