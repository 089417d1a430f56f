# shellcheck shell=bash disable=SC2034 # The scripts that source this use its variables.
# Starts servers on free loopback ports in a temporary folder, and stops them when the script ends.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=lab AWS_SECRET_ACCESS_KEY=lab-secret
# The settings of a real installation must not reach the servers under test.
unset "${!HIVE_@}" "${!HADOOP_@}" METASTORE_{CONF_DIR,HOME,HADOOP_OPTS,DEFAULTS,DATABASE,PORT} SERVICE_OPTS DB_DRIVER DEFAULT_FS S3_ENDPOINT_URL
lab=$PWD/test/lab/lab
work=$(mktemp -d /var/tmp/metastore-test.XXXXXX)
chmod 755 "$work" # Under root, the databases run as nobody.
started=() pids=()

stop_metastores() {
  for pid in "${pids[@]}"; do
    kill "$pid" 2>/dev/null && wait "$pid"
  done || true
  pids=()
}

clean_up() {
  stop_metastores
  "$lab" stop "${started[@]}"
  rm -rf "$work"
}
trap clean_up EXIT

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# free_ports prints a port that is free with the next three, and with those plus 10000, as S3 and HDFS need.
free_ports() {
  local port
  while port=$((10000 + RANDOM % 10000)); do
    for offset in {0..3} {10000..10003}; do
      if (exec 3<>"/dev/tcp/127.0.0.1/$((port + offset))") 2>/dev/null; then continue 2; fi
    done
    echo "$port"
    return
  done
}

# start NAME PORT ARG...: a server of the lab.
start() {
  started=("$work/$1" "${started[@]}")
  "$lab" "$1" "$2" "$work/$1" "${@:3}"
}

start_postgres() {
  postgres_port=$(free_port)
  start postgres "$postgres_port"
}

start_mysql() {
  mysql_port=$(free_port)
  start mysql "$mysql_port"
}

# start_metastore NAME DATABASE [PORT [FLAG...]]: sets uri once the server answers.
start_metastore() {
  local log=$work/$1.log
  go build -o "$work/metastore" ./cmd/metastore
  "$work/metastore" serve --port "${3:-0}" --http-port 0 --database "$2" --warehouse "$work/$1-warehouse" "${@:4}" 2>"$log" &
  pids+=($!)
  for _ in $(seq 300); do
    if uri=$(grep -so 'thrift://[0-9.:]*' "$log"); then return; fi
    kill -0 $! 2>/dev/null || break
    sleep 0.1
  done
  cat "$log" >&2
  return 1
}
