<?xml version="1.0"?>
<!--
  For the server. Copy it to a folder of its own, take the comment marks off what you need, and run
  `metastore serve` with that folder in $METASTORE_CONF_DIR. docs/settings.md lists every setting.
  The program also reads this copy, from beside bin/, so as shipped it sets nothing.
-->
<configuration>
  <!-- The database must exist and may be empty. Write & in a URL as &amp;. -->
  <!--
  <property>
    <name>javax.jdo.option.ConnectionURL</name>
    <value>jdbc:postgresql://localhost:5432/metastore</value>
  </property>
  <property>
    <name>javax.jdo.option.ConnectionUserName</name>
    <value>metastore</value>
  </property>
  <property>
    <name>javax.jdo.option.ConnectionPassword</name>
    <value>${env.DATABASE_PASSWORD}</value>
  </property>
  -->

  <!-- Engines must see this directory at the same path. -->
  <!--
  <property>
    <name>metastore.warehouse.dir</name>
    <value>file:///srv/warehouse</value>
  </property>
  -->

  <!-- Clients are not authenticated, so open the ports only to a network that you trust. -->
  <!--
  <property>
    <name>metastore.thrift.bind.host</name>
    <value>0.0.0.0</value>
  </property>
  -->
</configuration>
