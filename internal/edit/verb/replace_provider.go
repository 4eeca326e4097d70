package verb

import (
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
)

// ReplaceProvider is `replace-provider`.
type ReplaceProvider struct{}

// Spec implements Verb.
func (*ReplaceProvider) Spec() Spec {
	return Spec{
		Command: "replace-provider", Action: "rebind", Usage: "FROM TO [ADDR...]",
		Operands: []Operand{Provider, Provider, Address}, Required: 2, Repeats: true,
		Short: "Bind resources to another provider source, alias or module",
		Long: `Bind the whole state, or the given addresses, to another provider.

Between two sources, every alias and module is kept. If either end has an alias or
a module, both name one configuration, and "aws" is the root module's default one.`,
		Example: `  tfsurgeon replace-provider hashicorp/aws example.com/acme/aws
  tfsurgeon replace-provider registry.terraform.io/-/aws hashicorp/aws
  tfsurgeon replace-provider aws aws.west 'aws_s3_bucket.*'
  tfsurgeon replace-provider module.network.aws aws`,
		Key: Key{Press: "p", Label: "provider", Meaning: "bind to another provider"},
	}
}

// Declare implements Verb.
func (*ReplaceProvider) Declare(Flags) {}

// Read implements Verb.
func (*ReplaceProvider) Read(operands []string, _ Input) (Edit, error) {
	if _, err := provideraddr.NewReplacement(operands[0], operands[1]); err != nil {
		return Edit{}, err
	}
	return editOf(op.ReplaceProvider{From: operands[0], To: operands[1], Addresses: operands[2:]})
}

// Spell implements Verb.
func (*ReplaceProvider) Spell(edit op.Op) (Words, bool) {
	replace, ok := edit.(op.ReplaceProvider)
	return Words{Operands: append([]string{replace.From, replace.To}, replace.Addresses...)}, ok
}
