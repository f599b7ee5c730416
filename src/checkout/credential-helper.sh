answer() { [ "$1" != get ] || printf 'username=%s\npassword=%s\n' "$RECONCILE_GIT_USER_TOKEN" "$RECONCILE_GIT_PASSWORD"; }; answer
