package statecopy

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// tellReader lets a destination that is a URL know which tool will read the copy: that of the source's root module.
func (m *Migration) tellReader(ctx context.Context) {
	settings := m.destination.Settings
	if settings == nil || !settings.Bare {
		return
	}
	nearest := settings.Reader
	c := &carrier{m: m, source: m.source.Target}
	settings.Reader = func() (backend.Tool, error) {
		if tool, found := c.sourceTool(ctx); found {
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
	c := &carrier{m: m, source: m.source.Target}
	tool, found := c.sourceTool(ctx)
	if !found {
		return nil
	}
	return checker.AdmitReader(tool)
}
