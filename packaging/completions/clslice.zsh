#compdef clslice
# Completion of clslice for zsh. The command itself knows the candidates, so this holds no list of flags.

local -a given answer described
local line result=1
given=("${(@Q)words[2,CURRENT-1]}")
# The last word is left out but for a leading dash, so that zsh gets every candidate and matches them in its own ways.
case $PREFIX in
  --*=*) given+=("${PREFIX%%=*}" '') ;;
  -*) given+=(-) ;;
  *) given+=('') ;;
esac
answer=("${(@f)$(${(Q)~words[1]} complete -- "${given[@]}" 2>/dev/null)}")

if [[ $answer[1] == command\ * ]]; then
  local -i first=$(( ${answer[1]#command } + 1 ))
  shift $first words
  (( CURRENT -= first ))
  _normal
  return
fi

[[ $PREFIX == --*=* ]] && compset -P 1 '*='
for line in "${(@)answer[2,-1]}"; do
  described+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:}${line#*$'\t'}")
done
_describe -t values value described && result=0
case $answer[1] in
  files) _files && result=0 ;;
  folders) _files -/ && result=0 ;;
esac
return result
