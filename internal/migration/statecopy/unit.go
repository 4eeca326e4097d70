package statecopy

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// This file finds where a Terragrunt unit's backend is configured, and spells the new one for that place.

// Origin is what configures a Terragrunt unit's backend.
type Origin struct {
	// Block is "remote_state", a generate block with its label, or "" for a backend block of the module's.
	Block string
	// File holds that block. It is "" if that is not known, or is no lasting file of the user's.
	File string
	// Shared means that other units may read it too, so that it must stay as it is.
	Shared bool
	// Own is the file in which a new block would hold for this unit alone. It is "" if a stack generates the unit.
	Own string
	// Arguments means that extra_arguments give init settings that override the block.
	Arguments bool
}

// RemoteState is the Block of a backend that Terragrunt sets up itself.
const RemoteState = "remote_state"

func originOf(ctx context.Context, unit *terragrunt.Unit, moduleDir string) (*Origin, error) {
	origin := &Origin{Arguments: unit.GivesBackendConfig()}
	if unit.RemoteState() != nil {
		origin.Block = RemoteState
		origin.File = unit.Definitions(ctx).RemoteState.File()
	} else if err := origin.findBackendBlock(ctx, unit, moduleDir); err != nil {
		return nil, err
	}
	origin.Shared = filepath.Dir(origin.File) != unit.Dir
	if terragrunt.InStack(origin.File) || terragrunt.InCache(origin.File) {
		origin.File = ""
	}
	origin.Own = origin.ownFile(unit)
	return origin, nil
}

func (o *Origin) ownFile(unit *terragrunt.Unit) string {
	config := terragrunt.ConfigOf(unit.Dir)
	switch {
	case terragrunt.InStack(config):
		return ""
	case !o.Shared:
		return o.File
	case o.Block == "":
		return filepath.Join(unit.Dir, "backend_override.tf")
	}
	return config
}

func (o *Origin) findBackendBlock(ctx context.Context, unit *terragrunt.Unit, moduleDir string) error {
	files, err := unit.Files(moduleDir)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !tfconfig.HasBackend(name, files[name]) {
			continue
		}
		if label := unit.GeneratorOf(name); label != "" {
			o.Block = "generate " + tfconfig.Quote(label)
			o.File = unit.Definitions(ctx).Generate[label].File()
			return nil
		}
		o.File = filepath.Join(unit.Dir, name)
		if _, err := os.Stat(o.File); err != nil {
			o.File = filepath.Join(moduleDir, name)
		}
	}
	return nil
}

// objectionToWriting is "" for a backend block in a file of the unit's own.
func (o *Origin) objectionToWriting() string {
	switch {
	case o.Block != "":
		return fmt.Sprintf("the unit's backend comes from its %s block, and tfsurgeon edits neither remote_state nor a file that Terragrunt generates", o.Block)
	case o.Arguments:
		return "the unit's extra_arguments give -backend-config, which would override the new block"
	case o.File == "" || o.Shared:
		return "the unit's backend block is in its source, which other units may share"
	}
	return ""
}

// asRemoteState respells a backend block, and keeps what the old remote_state said to Terragrunt itself.
func asRemoteState(block tfconfig.Block, old *terragrunt.RemoteState) tfconfig.Block {
	backendType := block.Labels[0]
	config := map[string]any{}
	if backendType == old.Backend {
		for name, value := range old.OwnSettings() {
			config[name] = attr.Decoded(value)
		}
	}
	maps.Copy(config, byName(block.Attrs))
	for _, nested := range block.Blocks {
		config[nested.Type] = byName(nested.Attrs)
	}
	list := []tfconfig.Attr{{Name: "backend", Value: backendType}}
	if old.DisableInit {
		list = append(list, tfconfig.Attr{Name: "disable_init", Value: true})
	}
	if old.DisableDependencyOptimization {
		list = append(list, tfconfig.Attr{Name: "disable_dependency_optimization", Value: true})
	}
	if old.Generate != nil {
		list = append(list, tfconfig.Attr{Name: "generate", Value: map[string]any{"path": old.Generate.Path, "if_exists": old.Generate.IfExists}})
	}
	settings := tfconfig.Attr{Name: "config", Value: config}
	if len(old.Encryption) > 0 {
		settings.Comments = []string{"Keep the present encryption argument here. It is left out because it may hold a key."}
	}
	return tfconfig.Block{Type: RemoteState, Attrs: append(list, settings)}
}

func byName(attrs []tfconfig.Attr) map[string]any {
	values := map[string]any{}
	for _, attr := range attrs {
		values[attr.Name] = attr.Value
	}
	return values
}
