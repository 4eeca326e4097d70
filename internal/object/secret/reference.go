package secret

import (
	"slices"
	"strings"
)

// This file recognises the names that say where a secret is kept, although they end as its own name would.

// namesKubernetesSecret recognises a chart's existingSecret, and a pod's imagePullSecrets.
func namesKubernetesSecret(words []string) bool {
	last := words[len(words)-1]
	if last != "secret" && last != "secrets" {
		return false
	}
	return slices.Contains(words, "existing") || (slices.Contains(words, "image") && slices.Contains(words, "pull"))
}

// isReferenceBlock recognises a block whose "secret" is the name of one, such as secret_key_ref.
func isReferenceBlock(parent, name string) bool {
	isVolume := name == "secret" && strings.HasPrefix(parent, "volume")
	isMounted := name == "secret_volumes" || name == "secret_environment_variables"
	return isVolume || isMounted || hasSuffixFold(name, "ref") || hasSuffixFold(name, "reference")
}

// identifiesOther recognises a name such as kms_key_id, which is no secret even among secrets. Vault's secret_id is one.
func identifiesOther(name string) bool {
	words := split(name)
	last := len(words) - 1
	return last > 0 && words[last] == "id" && judgeEnding(words[:last]) != secretive
}
