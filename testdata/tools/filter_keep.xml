<config>
  <filter>
    <states>Running,Blocking Send</states>
    <types>
      <type>42000000-42999999</type>
      <type>77</type>
    </types>
    <comms>65</comms>
  </filter>
</config>
