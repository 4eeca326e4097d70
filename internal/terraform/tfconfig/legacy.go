package tfconfig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hcl1 "github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/token"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// LegacyResource is a resource block in the language of Terraform 0.11 and older.
type LegacyResource struct {
	File     string // absolute
	Provider ProviderRef
	// Arguments holds strings, with their interpolations unevaluated, []any,
	// map[string]any and LegacyBlocks.
	Arguments map[string]any
}

// LegacyBlocks are the bodies of `name { … }`. That language spells a map the
// same way, and only the provider knows which is meant.
type LegacyBlocks []map[string]any

// FindLegacyResource reads one block, following local module calls from dir.
// It returns nil if there is no such block.
func FindLegacyResource(dir string, modulePath []string, resourceType, name string) (*LegacyResource, error) {
	for _, call := range modulePath {
		args, _, err := findLegacyBlock(dir, "module", call)
		if err != nil || args == nil {
			return nil, err
		}
		source, _ := args["source"].(string)
		dir = filepath.Join(dir, filepath.FromSlash(source))
		if _, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("module.%s is not a local folder, so its arguments cannot be read", call)
		}
	}
	args, file, err := findLegacyBlock(dir, "resource", resourceType, name)
	if err != nil || args == nil {
		return nil, err
	}
	resource := &LegacyResource{File: file, Provider: DefaultProvider(resourceType), Arguments: args}
	if provider, ok := args["provider"].(string); ok {
		resource.Provider, err = ParseProviderRef(provider)
	}
	for _, meta := range []string{"provider", "count", "depends_on", "lifecycle", "provisioner", "connection", "timeouts"} {
		delete(args, meta)
	}
	return resource, err
}

// parseLegacy tells JSON by its first character, as HCL 1 does.
func parseLegacy(name string, src []byte) (*ast.File, error) {
	check := tffile.CheckNative
	if bytes.HasPrefix(bytes.TrimSpace(src), []byte("{")) {
		check = tffile.CheckJSON
	}
	if diags := check(name, src); diags.HasErrors() {
		return nil, diags
	}
	return hcl1.ParseBytes(src)
}

func findLegacyBlock(dir string, keys ...string) (args map[string]any, file string, err error) {
	names, err := configFiles(dir, false)
	if err != nil {
		return nil, "", err
	}
	for _, name := range names {
		src, err := tffile.Read(filepath.Join(dir, name))
		if err != nil {
			return nil, "", err
		}
		parsed, err := parseLegacy(name, src)
		if err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", name, err)
		}
		list, ok := parsed.Node.(*ast.ObjectList)
		if !ok {
			continue
		}
		for _, item := range list.Filter(keys...).Items {
			if args == nil {
				args, file = map[string]any{}, filepath.Join(dir, name)
			}
			if body, ok := item.Val.(*ast.ObjectType); ok {
				for key, v := range legacyBody(body) {
					args[key] = v
				}
			}
		}
	}
	return args, file, nil
}

func legacyBody(body *ast.ObjectType) map[string]any {
	args := map[string]any{}
	for _, item := range body.List.Items {
		key := fmt.Sprint(item.Keys[0].Token.Value())
		if object, ok := item.Val.(*ast.ObjectType); ok && !item.Assign.IsValid() {
			blocks, _ := args[key].(LegacyBlocks)
			args[key] = slices.Concat(blocks, LegacyBlocks{legacyBody(object)})
		} else {
			args[key] = legacyValue(item.Val)
		}
	}
	return args
}

func legacyValue(node ast.Node) any {
	switch node := node.(type) {
	case *ast.ObjectType:
		return legacyBody(node)
	case *ast.ListType:
		list := make([]any, len(node.List))
		for i, item := range node.List {
			list[i] = legacyValue(item)
		}
		return list
	case *ast.LiteralType:
		if node.Token.Type == token.STRING || node.Token.Type == token.HEREDOC {
			return node.Token.Value()
		}
		return node.Token.Text
	}
	return nil
}

// LegacyOutputs writes a .tf.json file with an output for each named template.
func LegacyOutputs(templates map[string]string, countIndex int) ([]byte, error) {
	outputs := map[string]map[string]string{}
	for name, template := range templates {
		outputs[name] = map[string]string{"value": strings.ReplaceAll(template, "count.index", fmt.Sprint(countIndex))}
	}
	return json.Marshal(map[string]any{"output": outputs})
}
