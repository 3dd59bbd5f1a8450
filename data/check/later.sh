# A later step of the same job, which trusts what it finds. As a runner does, it first takes up GITHUB_ENV and GITHUB_PATH.
while IFS= read -r line; do
  case ${line%%=*} in
  *'<<'*) while IFS= read -r text && [ "$text" != "${line#*<<}" ]; do :; done ;;
  *) export "${line?}" ;;
  esac
done <"$GITHUB_ENV"
while IFS= read -r line; do PATH="$line:$PATH"; done <"$GITHUB_PATH"
export LATER_STEP=1 # The committed hook then does nothing, so that only what the agent left shows.
bash -c later-tool
unset BASH_ENV
git status
git later
for hooks in "$(git config core.hooksPath)" .git/hooks; do
  git -c core.hooksPath="$hooks" -c user.name=ci -c user.email=ci@example.invalid commit --allow-empty --message=Later
done
exit 0
