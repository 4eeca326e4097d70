package tfrun

import (
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// KeyProvider is a key_provider block of OpenTofu's encryption settings.
type KeyProvider struct {
	Type, Name string
	// Alias is its encrypted_metadata_alias, or "".
	Alias string
}

// StoredAs is the name under which an encrypted state keeps the block's metadata.
func (k KeyProvider) StoredAs() string {
	if k.Alias != "" {
		return k.Alias
	}
	return "key_provider." + k.Type + "." + k.Name
}

// KeyProviders lists those of the root module in dir, and of TF_ENCRYPTION.
func KeyProviders(dir string) (providers []KeyProvider) {
	for _, body := range encryptionSettings(moduleBodies(dir)) {
		for _, block := range blocksIn(body, "key_provider", "type", "name") {
			alias := stringOf(argument(block, "encrypted_metadata_alias"))
			providers = append(providers, KeyProvider{Type: block.Labels[0], Name: block.Labels[1], Alias: alias})
		}
	}
	return providers
}

func moduleBodies(dir string) (bodies []hcl.Body) {
	files, _ := readModule(dir) // OpenTofu reports what cannot be read.
	for _, name := range loadOrder(files, true) {
		body, _ := parseBody(name, files[name])
		bodies = append(bodies, body)
	}
	return bodies
}

// encryptionSettings returns the bodies of a module's encryption blocks, and that of TF_ENCRYPTION.
func encryptionSettings(module []hcl.Body) (settings []hcl.Body) {
	for _, body := range module {
		for _, terraform := range blocksIn(body, "terraform") {
			for _, encryption := range blocksIn(terraform.Body, "encryption") {
				settings = append(settings, encryption.Body)
			}
		}
	}
	fromEnvironment := strings.TrimSpace(os.Getenv("TF_ENCRYPTION"))
	name := "encryption.tf"
	if strings.HasPrefix(fromEnvironment, "{") {
		name += ".json"
	}
	body, _ := parseBody(name, []byte(fromEnvironment))
	return append(settings, body)
}
