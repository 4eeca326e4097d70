package tf011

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

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Resource is a resource block in the language of Terraform 0.11 and older.
type Resource struct {
	File     string // absolute
	Provider tfconfig.ProviderRef
	// Arguments holds strings, with their interpolations unevaluated, []any,
	// map[string]any and Blocks.
	Arguments map[string]any
}

// Blocks are the bodies of `name { … }`. That language spells a map the
// same way, and only the provider knows which is meant.
type Blocks []map[string]any

// FindResource reads one block, following local module calls from dir.
// It returns nil if there is no such block.
func FindResource(dir string, modulePath []string, resourceType, name string) (*Resource, error) {
	for _, call := range modulePath {
		args, _, err := findBlock(dir, "module", call)
		if err != nil || args == nil {
			return nil, err
		}
		source, _ := args["source"].(string)
		dir = filepath.Join(dir, filepath.FromSlash(source))
		if _, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("module.%s is not a local folder, so its arguments cannot be read", call)
		}
	}
	args, file, err := findBlock(dir, "resource", resourceType, name)
	if err != nil || args == nil {
		return nil, err
	}
	resource := &Resource{File: file, Provider: tfconfig.DefaultProvider(resourceType), Arguments: args}
	if provider, ok := args["provider"].(string); ok {
		resource.Provider, err = tfconfig.ParseProviderRef(provider)
	}
	for _, meta := range []string{"provider", "count", "depends_on", "lifecycle", "provisioner", "connection", "timeouts"} {
		delete(args, meta)
	}
	return resource, err
}

// parse tells JSON by its first character, as HCL 1 does.
func parse(name string, src []byte) (*ast.File, error) {
	check := tffile.CheckNative
	if bytes.HasPrefix(bytes.TrimSpace(src), []byte("{")) {
		check = tffile.CheckJSON
	}
	if diags := check(name, src); diags.HasErrors() {
		return nil, diags
	}
	return hcl1.ParseBytes(src)
}

func findBlock(dir string, keys ...string) (args map[string]any, file string, err error) {
	names, err := tffile.List(dir)
	if err != nil {
		return nil, "", fmt.Errorf("reading the configuration: %w", err)
	}
	for _, name := range tffile.LoadOrder(names, false) {
		src, err := tffile.Read(filepath.Join(dir, name))
		if err != nil {
			return nil, "", err
		}
		parsed, err := parse(name, src)
		if err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", name, err)
		}
		list, ok := parsed.Node.(*ast.ObjectList)
		if !ok {
			continue
		}
		for _, item := range list.Filter(keys...).Items {
			if args == nil {
				args = map[string]any{}
				file = filepath.Join(dir, name)
			}
			if body, ok := item.Val.(*ast.ObjectType); ok {
				for key, v := range bodyOf(body) {
					args[key] = v
				}
			}
		}
	}
	return args, file, nil
}

func bodyOf(body *ast.ObjectType) map[string]any {
	args := map[string]any{}
	for _, item := range body.List.Items {
		key := fmt.Sprint(item.Keys[0].Token.Value())
		if object, ok := item.Val.(*ast.ObjectType); ok && !item.Assign.IsValid() {
			blocks, _ := args[key].(Blocks)
			args[key] = slices.Concat(blocks, Blocks{bodyOf(object)})
		} else {
			args[key] = valueOf(item.Val)
		}
	}
	return args
}

func valueOf(node ast.Node) any {
	switch node := node.(type) {
	case *ast.ObjectType:
		return bodyOf(node)
	case *ast.ListType:
		list := make([]any, len(node.List))
		for i, item := range node.List {
			list[i] = valueOf(item)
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

// Outputs writes a .tf.json file with an output for each named template.
func Outputs(templates map[string]string, countIndex int) ([]byte, error) {
	outputs := map[string]map[string]string{}
	for name, template := range templates {
		outputs[name] = map[string]string{"value": strings.ReplaceAll(template, "count.index", fmt.Sprint(countIndex))}
	}
	return json.Marshal(map[string]any{"output": outputs})
}
