# shellcheck shell=bash disable=SC2154 # The lab sets the variables.
# The part of the lab that starts HDFS. DIR/hadoop CLASS ARG... then runs any of Hadoop's tools on it.
# With LAB_HDFS_HA=1 it is the name service "lab": NameNode a is active on PORT, and b stands by on PORT+1.

start_hdfs() {
  local namenode=("$dir/hadoop" org.apache.hadoop.hdfs.server.namenode.NameNode) first=()
  configure_hdfs
  [[ -z ${LAB_HDFS_HA:-} ]] || first=(-D dfs.ha.namenode.id=a)
  [[ -d $dir/data ]] || "${namenode[@]}" "${first[@]}" -format -force >>"$dir/log" 2>&1 || fail
  if [[ -n ${LAB_HDFS_HA:-} ]]; then
    [[ -d $dir/standby ]] || cp -r "$dir/data" "$dir/standby"
    background "${namenode[@]}" -D dfs.ha.namenode.id=b -D "hadoop.tmp.dir=$dir/standby"
  fi
  background "${namenode[@]}" "${first[@]}"
  await listening "$port"
  background "$dir/hadoop" org.apache.hadoop.hdfs.server.datanode.DataNode
  if [[ -n ${LAB_HDFS_HA:-} ]]; then
    await listening $((port + 1))
    await "$dir/hadoop" org.apache.hadoop.hdfs.tools.DFSHAAdmin -transitionToActive a
  fi
  await grep -q 'processReport.*from storage' "$dir/log"
}

# Trino's Phoenix plugin bundles Hadoop 3.1.3 with its web server, but without the web pages.
configure_hdfs() {
  local plugin authority=127.0.0.1:$port ha=()
  plugin=$(path trino)/opt/trino-server/plugin/phoenix5
  mkdir -p "$dir"/conf/webapps/{hdfs,datanode,static}
  printf '#!/usr/bin/env bash\nexec java -Xmx512m %s --add-opens=java.base/java.lang=ALL-UNNAMED -cp %q "$@"\n' \
    "$quick_start" "$dir/conf:$(printf '%s:' "$plugin"/{slf4j,reload4j,trino-phoenix5-patched}-*.jar)" >"$dir/hadoop"
  chmod +x "$dir/hadoop"
  printf '%s\n' log4j.rootLogger=INFO,out log4j.appender.out=org.apache.log4j.ConsoleAppender \
    log4j.appender.out.layout=org.apache.log4j.SimpleLayout >"$dir/conf/log4j.properties"
  if [[ -n ${LAB_HDFS_HA:-} ]]; then
    authority=lab
    ha=(dfs.nameservices=lab "dfs.ha.namenodes.lab=a,b" "dfs.namenode.shared.edits.dir=file://$dir/edits"
      "dfs.namenode.rpc-address.lab.a=127.0.0.1:$port" "dfs.namenode.rpc-address.lab.b=127.0.0.1:$((port + 1))"
      "dfs.namenode.http-address.lab.a=127.0.0.1:$((port + 2))" "dfs.namenode.http-address.lab.b=127.0.0.1:$((port + 3))"
      dfs.client.failover.proxy.provider.lab=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider)
  fi
  properties_xml "fs.defaultFS=hdfs://$authority" "hadoop.tmp.dir=$dir/data" >"$dir/conf/core-site.xml"
  # shellcheck disable=SC2086
  properties_xml dfs.replication=1 dfs.namenode.http-address=127.0.0.1:0 dfs.namenode.safemode.extension=0 \
    dfs.datanode.hostname=127.0.0.1 dfs.datanode.{address,ipc.address,http.address}=127.0.0.1:0 \
    dfs.namenode.acls.enabled=true dfs.permissions.enabled=false "${ha[@]}" ${LAB_HDFS_CONF:-} >"$dir/conf/hdfs-site.xml"
}
