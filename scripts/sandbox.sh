# shellcheck shell=bash disable=SC2154
# Sourced by scripts that run the product. They set $root, and $work to a scratch folder.

# Keeps the user's own credentials, workspace and journal out of the run.
isolate() {
	local name
	for name in $(compgen -e | grep -iE '^(TF_|TFSURGEON_|AWS_|MOTO_)|_PROXY$'); do
		unset "$name"
	done
	printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' \
		"$root/.tools/providers" >"$work/mirror.tfrc"
	export PATH=$root/.tools/bin:$PATH TFSURGEON_HOME=$work/home
	export TF_CLI_CONFIG_FILE=$work/mirror.tfrc TF_IN_AUTOMATION=1 TF_INPUT=0 CHECKPOINT_DISABLE=1
	export AWS_ACCESS_KEY_ID=demo AWS_SECRET_ACCESS_KEY=demo AWS_EC2_METADATA_DISABLED=true
	export AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1
	export AWS_CONFIG_FILE=$work/none AWS_SHARED_CREDENTIALS_FILE=$work/none
	if [ ! -t 1 ] || [ -n "${NO_COLOR:-}" ]; then
		export TF_CLI_ARGS_plan=-no-color
	fi
}

step() { printf '\n== %s\n' "$1"; }

show() {
	printf '$ %s\n' "$*"
	"$@"
}
