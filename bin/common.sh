# What the scripts in this folder share. Sourced, not run; keeps to the bash 3.2 of macOS.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." >/dev/null && pwd)

export SLUICE_PORT=${SLUICE_PORT:-8080}
export SLUICE_DATA=${SLUICE_DATA:-$root/var}
[[ $SLUICE_DATA == /* ]] || SLUICE_DATA=$PWD/$SLUICE_DATA
server_url=http://127.0.0.1:$SLUICE_PORT
# The last Trino whose server archive, and so whose built-in Delta Lake connector, is published.
peer_name=trino-server-476
peer=$SLUICE_DATA/benchmark/$peer_name
peer_plugins='delta-lake hive memory tpcds tpch'

# Java reads file names and arguments in the locale's encoding, and partition folders may hold any text.
if [[ $(locale charmap 2>/dev/null) != UTF-8 ]]; then
  if [[ $(uname) == Darwin ]]; then export LC_ALL=en_US.UTF-8; else export LC_ALL=C.UTF-8; fi
fi

say() {
  printf '%s\n' "$@" >&2
}

fail() {
  say "$@"
  exit 1
}

# Prints the comment at the top of the running script.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

is_jdk_25() {
  local version
  [[ -x $1/bin/javac && -f $1/release ]] || return 1
  version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
  [[ ${version:-0} -ge 25 ]]
}

use_jdk() {
  local home=${JAVA_HOME:-}
  is_jdk_25 "$home" ||
    home=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p') || true
  for home in "$home" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home ~/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* ~/.jdks/*; do
    if is_jdk_25 "$home"; then
      export JAVA_HOME=$home PATH=$home/bin:$PATH
      return
    fi
  done
  fail "Trino 483 needs JDK 25, and none was found. Install one, or point JAVA_HOME at yours:" \
    "  SDKMAN:         sdk install java 25-tem" \
    "  macOS:          brew install openjdk@25" \
    "  Debian, Ubuntu: sudo apt install openjdk-25-jdk-headless" \
    "  others:         https://adoptium.net"
}

maven() {
  command -v mvn >/dev/null ||
    fail "Building needs Maven 3.8.7 or later on the PATH: 'brew install maven' or 'sudo apt install maven'."
  # The options quiet JDK 25's warnings about Maven's own libraries.
  (cd "$root" && MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED ${MAVEN_OPTS:-}" \
    mvn --batch-mode --no-transfer-progress "$@")
}

# Succeeds if a file or folder that matches the find expression changed after the stamp.
changed_since() {
  local stamp=$1
  shift
  [[ -n $(cd "$root" && find . \( -name target -o -name .git -o -path ./var \) -prune -o "$@" -newer "$stamp" -print) ]]
}

# Keeps of Maven's output a line for each module that it starts, and its errors.
show_progress() {
  local line module='^\[INFO\] Building ([a-z-]+) .*\[([0-9]+)/([0-9]+)\]'
  while IFS= read -r line; do
    if [[ $line =~ $module ]]; then
      echo "  ${SECONDS}s: module ${BASH_REMATCH[2]} of ${BASH_REMATCH[3]}, ${BASH_REMATCH[1]}"
    elif [[ $line != *'[INFO]'* && $line != *'[WARNING]'* ]]; then
      printf '%s\n' "$line"
    fi
  done
}

# Packages the modules, with all that they need, unless that is done and no source has changed since.
build() {
  [[ -z ${SLUICE_SKIP_BUILD:-} ]] || return 0
  local module stamp stale=
  for module in "$@"; do
    stamp=$root/$module/target/built
    if [[ ! -f $stamp ]] || changed_since "$stamp" \( -name pom.xml -o -path '*/src/main/*' \); then
      stale=$stale,$module
    fi
  done
  [[ -n $stale ]] || return 0

  say "Building. The first build downloads Trino and takes a few minutes."
  # Its time is that of the start, so that a file edited during the build counts as changed.
  stamp=$(mktemp)
  # Maven adds to these folders but never removes a library that is no longer used.
  for module in "$@"; do
    if [[ ! -f $root/$module/target/built ]] || changed_since "$root/$module/target/built" -name pom.xml; then
      rm -rf "$root/$module/target/lib" "$root/$module/plugins/target"
    fi
  done
  maven -DskipTests --projects "${stale#,}" --also-make package 2>&1 | show_progress >&2 || {
    rm -f "$stamp"
    fail "The build failed."
  }
  for module in "$@"; do
    touch -r "$stamp" "$root/$module/target/built"
  done
  rm -f "$stamp"
}

has_peer() {
  local plugin
  for plugin in $peer_plugins; do
    [[ -d $peer/plugin/$plugin ]] || return
  done
}

# Downloads the peer and keeps only the engine and the plugins that the benchmark and the tests use.
fetch_peer() {
  local work=$SLUICE_DATA/benchmark/unpacking plugin
  say "Fetching and unpacking $peer_name."
  rm -rf "$work"
  mkdir -p "$work/kept/plugin"
  maven --quiet --non-recursive dependency:copy "-Dartifact=io.trino:trino-server:${peer_name##*-}:tar.gz" \
    "-DoutputDirectory=$work" >&2
  (
    cd "$work"
    # Most jars are hard links to a copy in some other plugin, which has to be unpacked with them.
    tar -tvzf "$peer_name.tar.gz" | awk -v wanted="^$peer_name/(lib|plugin/(${peer_plugins// /|}))/[^/]+[.]jar\$" '
      $(NF - 2) == "link" { if ($(NF - 3) ~ wanted) print $(NF - 3) "\n" $NF; next }
      $NF ~ wanted { print $NF }' | sort -u >members
    tar -xzf "$peer_name.tar.gz" -T members
    mv "$peer_name/lib" kept
    for plugin in $peer_plugins; do
      mv "$peer_name/plugin/$plugin" kept/plugin
    done
  )
  rm -rf "$peer"
  mv "$work/kept" "$peer"
  rm -rf "$work"
}

# Prints what is on the port: nothing, starting, ready, or other (a program that is not this project's server).
server_state() {
  local reply=
  if ! { exec 3<>"/dev/tcp/127.0.0.1/$SLUICE_PORT"; } 2>/dev/null; then
    echo nothing
    return
  fi
  (printf 'GET /v1/info HTTP/1.0\r\n\r\n' >&3) 2>/dev/null || true
  read -r -t 10 -d '' reply <&3 2>/dev/null || true
  case $reply in
    *'"environment":"sluice_demo"'*) [[ $reply == *'"starting":false'* ]] && echo ready || echo starting ;;
    *) echo other ;;
  esac
}

# Succeeds once a server that was already running is ready, and returns 1 if the port is free.
find_server() {
  [[ $SLUICE_PORT =~ ^[1-9][0-9]{0,4}$ && $SLUICE_PORT -le 65535 ]] ||
    fail "SLUICE_PORT must be a number from 1 to 65535, not '$SLUICE_PORT'."
  while true; do
    case $(server_state) in
      nothing) return 1 ;;
      ready) return 0 ;;
      starting) sleep 0.5 ;;
      other) fail "Another program is using port $SLUICE_PORT. Choose a free one: SLUICE_PORT=$((SLUICE_PORT % 65535 + 1)) $0" ;;
    esac
  done
}

# Starts the server in the background and waits until it is ready. It stops when this script ends, in any way.
# Arguments are options of its JVM.
start_server() {
  build plugin server
  mkdir -p "$SLUICE_DATA/lake"
  SLUICE_DATA=$(cd "$SLUICE_DATA" && pwd -P)
  local home=$SLUICE_DATA/server-$SLUICE_PORT zip
  zip=$(ls -t "$root"/plugin/target/trino-sluice-*.zip | sed -n 1p)
  server_log=$home/server.log

  rm -rf "$home/plugin"
  mkdir -p "$home/plugin"
  ln -sfn "$root/etc" "$home/etc"
  ln -s "$root/server/plugins/target/stock" "$home/plugin/stock"
  (cd "$home/plugin" && jar --extract --file "$zip")

  say "Starting Trino, with its data in $SLUICE_DATA and its log in $server_log"
  # SIGTERM ends the script through this trap at once. A trap of its own would wait for the running command.
  trap stop_server EXIT
  trap 'exit 130' INT
  # The server ignores Ctrl-C, which in the CLI only cancels a query.
  (trap '' INT && cd "$home" && NO_COLOR=true exec java @etc/jvm.config "-Xmx${SLUICE_HEAP:-4g}" "$@" \
    -Dconfig=etc/config.properties -cp "$root/server/target/lib/*:$root/server/target/sluice-server.jar" \
    dev.sluice.server.ChildMain $$ dev.sluice.server.TrinoMain) </dev/null >"$server_log" 2>&1 &
  server_pid=$!

  local deadline=$((SECONDS + 180))
  until [[ $(server_state) == ready ]]; do
    kill -0 "$server_pid" 2>/dev/null && [[ $SECONDS -lt $deadline ]] || server_failed "Trino did not start."
    sleep 0.2
  done
  say "Trino is ready at $server_url (the web UI takes any user name)."
}

server_failed() {
  fail "$1 The end of $server_log:" "$(tail -n 40 "$server_log")"
}

stop_server() {
  [[ -n ${server_pid:-} ]] && kill "$server_pid" 2>/dev/null || return 0
  say "Stopping Trino."
  # The CLI may still be running.
  pkill -P $$ 2>/dev/null || true
  wait "$server_pid" || true
}

# Runs the Trino CLI against the server, in lake.demo unless the arguments choose a catalog or schema.
trino_cli() {
  local argument catalog=--catalog=lake schema=--schema=demo
  for argument in "$@"; do
    case $argument in
      --catalog | --catalog=*) catalog= schema= ;;
      --schema | --schema=*) schema= ;;
    esac
  done
  java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dorg.jline.terminal.dumb=true \
    --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
    -jar "$root/server/target/trino-cli.jar" --server "$server_url" $catalog $schema "$@"
}
