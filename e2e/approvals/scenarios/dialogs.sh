# shellcheck shell=bash source=common.sh
# The real zenity and kdialog on a virtual display.
if [[ ${1:-} != inside ]]; then exec unshare --user --map-current-user --keep-caps --mount bash "$0" inside; fi
. ~/scenarios/common.sh
with_work
call=$'git reset --hard # <b>bold</b> & café \e[2K\\n'

# Starts the hook, and waits until its dialog can take keys.
show() {
  "$@" &
  hook=$!
  window=$(timeout 120 xdotool search --sync --onlyvisible --name '^Shutgate: allow')
  xdotool windowfocus --sync "$window"
  eventually drawn
}
drawn() { (($(import -window "$window" -format %k info:) > 20)); }
screenshot() { import -window "$window" png:- | base64 >~/"$1.png64"; }
# Clicks the button that lies so many pixels from the right edge.
click() {
  eval "$(xdotool getwindowgeometry --shell "$window")"
  xdotool mousemove --window "$window" $((WIDTH - $1)) $((HEIGHT - 25)) click 1
}

export DISPLAY=:7
(refused propose "$call" 2>&1) | grep -q 'Nobody could be asked'

Xvfb $DISPLAY -noreset -nolisten tcp -screen 0 1280x800x24 &
eventually xdotool getmouselocation

show refused propose "$call"
screenshot zenity
xdotool key Return
wait $hook

show propose "$call"
click 100
wait $hook

show propose "$call"
click 470
wait $hook
propose "$call"

# Where zenity is not installed, kdialog is used.
mount --bind /dev/null /usr/bin/zenity
show refused propose "$call" two
screenshot kdialog
xdotool key Return
wait $hook

show propose "$call" two
xdotool key Down Return
wait $hook
