package statecopy

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// sourceTool is the one that will read the new block.
func (m *Migration) sourceTool(ctx context.Context) (_ backend.Tool, found bool) {
	if m.source.RootDir == "" || m.opts.Root == nil {
		return backend.Tool{}, false
	}
	runner := m.runner(m.source.Target)
	defer m.close(runner)
	binary, err := runner.Binary(ctx)
	return backend.Tool{Name: binary.Name, Version: binary.Version, OpenTofu: binary.OpenTofu}, err == nil
}

// tellReader lets a destination that is a URL know which tool will read the copy: that of the source's root module.
func (m *Migration) tellReader(ctx context.Context) {
	settings := m.destination.Settings
	if settings == nil || !settings.Bare {
		return
	}
	nearest := settings.Reader
	settings.Reader = func() (backend.Tool, error) {
		if tool, found := m.sourceTool(ctx); found {
			return tool, nil
		}
		return nearest()
	}
}

// checkReader refuses a destination whose block the tool of the source's root module would reject.
func (m *Migration) checkReader(ctx context.Context) error {
	checker, ok := m.destination.Native().Store.(backend.ReaderChecker)
	hasOwnReader := m.destination.RootDir != "" && !m.opts.WriteConfig
	if !ok || hasOwnReader {
		return nil
	}
	tool, found := m.sourceTool(ctx)
	if !found {
		return nil
	}
	return checker.AdmitReader(tool)
}
