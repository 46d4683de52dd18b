# Lets a page's commands run unattended, in an empty folder.
set -eo pipefail
ln -s "$CHECKOUT/examples" "$CHECKOUT/models" .
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT

curl() { command curl --fail-with-body --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused "$@"; }

# go run builds in the checkout, and runs here.
go() { [[ $1 == run ]] && command go build -C "$CHECKOUT" -o "$PWD/program" "$2" && ./program "${@:3}"; }

retick() {
  case "$1 $2" in
  diff*) "$BIN/retick" "$@" | grep differ || [[ ${PIPESTATUS[*]} == "1 0" ]] ;;
  serve*) exec "$BIN/retick" "$@" --addr "$ADDRESS" ;;
  view*)
    "$BIN/retick" "$@" --addr "$ADDRESS" &
    curl -s "http://$ADDRESS/" >/dev/null
    kill -INT $! && wait $!
    ;;
  # The worked studies take minutes, so they are cut short.
  "sweep examples/studies/sensitivity"* | "sweep examples/studies/calibration"* | "sweep ranking.sweep")
    "$BIN/retick" "$@" --set num_agents=6 --set samples=4
    ;;
  "sweep examples/studies/"*) "$BIN/retick" "$@" --set replicates=1 --set 'steps=[3, 4]' --set average_from=2 ;;
  *) "$BIN/retick" "$@" ;;
  esac
}
