package cli

import (
	"context"
	"errors"
	"strings"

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
		Flags: f.selectingFlags(target), Secrets: f.secrets(target), RootDir: target.RootDir,
		Schema: func(source, resourceType string) (*tfjson.Schema, error) {
			if !fetchSchemas {
				return tfrun.CachedSchema(f.root(target), source, resourceType)
			}
			schema, err := f.runner(target).Schema(ctx, source, resourceType)
			if err != nil && !is[*tfrun.TypeNotFoundError](err) {
				err = errors.New(f.scrub(err.Error()))
			}
			return schema, err
		},
	}
}

// selectingFlags repeats the flags that chose target, for a command that the user is to paste.
func (f *factory) selectingFlags(target locate.Target) (words []string) {
	state := f.flags.state
	if state == "-" {
		state = "FILE" // standard input cannot be written
	} else if strings.Contains(state, "://") {
		state = target.Store.Location() // without any password
	}
	for _, flag := range [][2]string{{"-C", f.flags.dir}, {"--state", state}, {"--workspace", f.flags.workspace}} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}
