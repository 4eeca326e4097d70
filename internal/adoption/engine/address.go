package engine

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// parseTarget reads the address of a managed resource instance.
func parseTarget(text string) (statefile.Addr, error) {
	addr, err := statefile.ParseAddr(text)
	switch {
	case err != nil:
		return addr, err
	case addr.IsModule():
		return addr, errors.New("the address names a module; give that of a resource, such as aws_iam_role.app")
	case addr.Mode == statefile.Data:
		return addr, errors.New("a data source is only read, so there is nothing to adopt")
	}
	return addr, nil
}

// checkKey says whether the address has the kind of key that its block gives.
func checkKey(addr statefile.Addr, block *tfconfig.Resource) error {
	_, counted := addr.Key.Int()
	_, keyed := addr.Key.Text()
	switch {
	case block.Count && !counted:
		return fmt.Errorf("its block has count, so the address needs an index, as in %s[0]", addr.Resource())
	case block.ForEach && !keyed:
		return fmt.Errorf(`its block has for_each, so the address needs a key, as in '%s["KEY"]'`, addr.Resource())
	case !block.Count && !block.ForEach && !addr.Key.IsZero():
		return errors.New("its block has neither count nor for_each, so the address takes no key")
	}
	return nil
}

func rootAddr(resourceType, name string) statefile.Addr {
	return statefile.Addr{Mode: statefile.Managed, Type: resourceType, Name: name}
}

// resourceKey is the address of the block within its module.
func resourceKey(addr statefile.Addr) string { return addr.Type + "." + addr.Name }

func moduleNames(addr statefile.Addr) []string {
	var names []string
	for _, step := range addr.Module.Steps() {
		names = append(names, step.Name)
	}
	return names
}

// An equals sign inside a quoted key belongs to the path.
var assignmentSyntax = lazy.Regexp(`(?s)^((?:"(?:[^"\\]|\\.)*"|[^="])+)=(.*)$`)

// splitAssignment reads PATH=VALUE. Its errors never quote the value, which may be a secret.
func splitAssignment(text string) (steps []string, literal string, err error) {
	parts := assignmentSyntax().FindStringSubmatch(text)
	if parts == nil {
		return nil, "", errors.New("--set takes PATH=VALUE, as in tags.Name=web")
	}
	path, err := statefile.ParsePath(parts[1])
	if err != nil {
		return nil, "", fmt.Errorf("--set: %w", err)
	}
	for _, step := range path {
		name, _ := step.Text()
		if index, isIndex := step.Int(); isIndex {
			name = strconv.Itoa(index)
		}
		steps = append(steps, name)
	}
	return steps, parts[2], nil
}
