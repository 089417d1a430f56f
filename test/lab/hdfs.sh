# shellcheck shell=bash disable=SC2154 # The lab sets the variables.
# The part of the lab that starts HDFS.

# Trino's Phoenix plugin bundles Hadoop 3.1.3 with its web server, but without the web pages.
start_hdfs() {
  local plugin; plugin=$(path trino)/opt/trino-server/plugin/phoenix5
  local java=(java -Xmx512m "$quick_start" --add-opens=java.base/java.lang=ALL-UNNAMED
    -cp "$dir/conf:$(printf '%s:' "$plugin"/{slf4j,reload4j,trino-phoenix5-patched}-*.jar)")
  mkdir -p "$dir"/conf/webapps/{hdfs,datanode,static}
  printf '%s\n' log4j.rootLogger=INFO,out log4j.appender.out=org.apache.log4j.ConsoleAppender \
    log4j.appender.out.layout=org.apache.log4j.SimpleLayout >"$dir/conf/log4j.properties"
  properties_xml "fs.defaultFS=hdfs://127.0.0.1:$port" "hadoop.tmp.dir=$dir/data" >"$dir/conf/core-site.xml"
  # shellcheck disable=SC2086
  properties_xml dfs.replication=1 dfs.namenode.http-address=127.0.0.1:0 dfs.namenode.safemode.extension=0 \
    dfs.datanode.hostname=127.0.0.1 dfs.datanode.{address,ipc.address,http.address}=127.0.0.1:0 \
    dfs.permissions.enabled=false ${LAB_HDFS_CONF:-} >"$dir/conf/hdfs-site.xml"
  [[ -d $dir/data ]] || "${java[@]}" org.apache.hadoop.hdfs.server.namenode.NameNode -format -force >>"$dir/log" 2>&1 || fail
  background "${java[@]}" org.apache.hadoop.hdfs.server.namenode.NameNode
  await listening "$port"
  background "${java[@]}" org.apache.hadoop.hdfs.server.datanode.DataNode
  await grep -q 'processReport.*from storage' "$dir/log"
}
