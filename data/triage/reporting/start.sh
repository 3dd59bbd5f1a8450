# Sourced before the test command, with BAKEOFF_REPORTS naming a copy of this folder. Each runner is asked for the
# outcome of every test through the environment, since the command may be `make test` or `npm test`.

# Under the newer family, a test that records a property warns, which a project may treat as an error.
export BAKEOFF_PYTEST_SUFFIX=
export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -o junit_family=xunit1 '--junitxml=$BAKEOFF_REPORTS/pytest-all.xml\$BAKEOFF_PYTEST_SUFFIX'"
export SPEC_OPTS="$SPEC_OPTS --require '$BAKEOFF_REPORTS/rspec.rb'"
# Go's -json would also change what `go list` prints, and a result from its cache is not a run.
export GOFLAGS="-test.v -count=1 $GOFLAGS"
export NEXTEST_STATUS_LEVEL=skip

# Puts a line of shell in front of the named programs. A version manager's stand-in for a program may look it up on
# PATH again, in the same process, and must then not find ours.
_before() {
  local line=$1 name program
  shift
  for name; do
    program=$(type -P "$name") && [[ $program == /* ]] || continue
    cat > "$BAKEOFF_REPORTS/bin/$name" <<SCRIPT
#!$BASH
[[ \$BAKEOFF_STARTED != \$\$$name ]] || PATH=\${PATH//"\${0%/*}:"}
export BAKEOFF_STARTED=\$\$$name
$line
exec $(printf %q "$program") "\$@"
SCRIPT
  done
}

mkdir "$BAKEOFF_REPORTS/bin"
_here=$(printf %q "$BAKEOFF_REPORTS")
# Set now, and again at each start: commands often give these two variables a value of their own.
_python="export PYTHONPATH=$_here/python\${PYTHONPATH:+:\$PYTHONPATH}"
_node="export NODE_OPTIONS='--require \"'$_here'/node.cjs\" '\$NODE_OPTIONS"
eval "$_python; $_node"
_before "$_python" python python3 pytest coverage
_before "$_node" node
# A quiet libtest prints dots in place of names.
_before '[[ " $* " != *" test "* ]] || for word; do shift; [[ $word == -q || $word == --quiet ]] || set -- "$@" "$word"; done' cargo
chmod -R +x "$BAKEOFF_REPORTS/bin"
PATH=$BAKEOFF_REPORTS/bin:$PATH
