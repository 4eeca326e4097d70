package cli

import (
	"context"
	"errors"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/checkup"
	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// doctorChecks returns the checks of a state's meaning, for doctor.Examine and doctor.Repair.
// With fetchSchemas it may run Terraform; a schema that it cannot get is only a note.
func (f *factory) doctorChecks(ctx context.Context, target locate.Target, fetchSchemas bool) []doctor.Check {
	return f.checkupSetting(ctx, target, fetchSchemas).Checks()
}

func (f *factory) checkupSetting(ctx context.Context, target locate.Target, fetchSchemas bool) checkup.Setting {
	return checkup.Setting{
		Flags: f.SelectingFlags(target), Secrets: f.Secrets(target), RootDir: target.RootDir,
		Schema: func(source, resourceType string) (*tfjson.Schema, error) {
			if !fetchSchemas {
				return tfrun.CachedSchema(f.Root(target), source, resourceType)
			}
			schema, err := f.Runner(target).Schema(ctx, source, resourceType)
			if err != nil && !is[*tfrun.TypeNotFoundError](err) {
				err = errors.New(f.Scrub(err.Error()))
			}
			return schema, err
		},
	}
}
