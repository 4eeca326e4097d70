package tfrun

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/plugin"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// PlannedValues has what a plan would leave of each object that it keeps, by the address in the state. Unlike a plan's JSON, it has their types.
type PlannedValues map[statefile.Addr][]byte

// Value decodes an instance by the type of its schema.
func (p PlannedValues) Value(addr statefile.Addr, schema cty.Type) (cty.Value, bool) {
	value, err := ctymsgpack.Unmarshal(p[addr], schema)
	return value, err == nil
}

// PlannedValues plans in, and gives as much as Terraform saves even if that fails, as on prevent_destroy.
func (r *Runner) PlannedValues(ctx context.Context, in Input) (PlannedValues, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var values PlannedValues
	err := r.with(ctx, in, true, func(s *scratch) error {
		_, failure := r.plan(ctx, s, in)
		if needsInit(failure) {
			return failure
		}
		var err error
		values, err = readPlannedValues(s.planPath())
		if err != nil {
			return errors.Join(failure, err)
		}
		return nil
	})
	return values, err
}

// readPlannedValues relies on the planfile.proto of both Terraform and OpenTofu, which is not documented.
func readPlannedValues(saved string) (PlannedValues, error) {
	const (
		resourceChanges                              = 3
		deposedKey, change, address, previousAddress = 7, 9, 13, 14
		action, values, actionDelete                 = 1, 2, 5
	)
	archive, err := zip.OpenReader(saved)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	plan, err := fs.ReadFile(archive, "tfplan")
	if err != nil {
		return nil, err
	}
	planned := PlannedValues{}
	for resource := range plugin.Message(plan).All(resourceChanges) {
		addr, err := statefile.ParseAddr(cmp.Or(string(resource.Get(previousAddress)), string(resource.Get(address))))
		if err != nil || len(resource.Get(deposedKey)) > 0 || resource.Get(change).Number(action) == actionDelete {
			continue
		}
		// The last value is the one after the change.
		for value := range resource.Get(change).All(values) {
			planned[addr] = value.Get(plugin.InMsgpack)
		}
	}
	return planned, nil
}
