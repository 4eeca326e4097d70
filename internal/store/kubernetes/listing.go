package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// rootSuffix is for the state at the top of a tree, which has no folder to be named after.
const rootSuffix = "root"

// labelled lists the metadata of the Secrets that belong to states.
func (w *workspaces) labelled(ctx context.Context, labels ...string) ([]object, error) {
	listing := w.api.listing(secrets, append(labels, stateLabel+"=true")...)
	listing.metadataOnly = true
	found, err := w.api.list(ctx, listing)
	if err == nil && len(found) == 0 {
		err = w.api.checkNamespace(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("listing the Secrets of namespace %s: %w", w.api.namespace, err)
	}
	return found, nil
}

func (w *workspaces) List(ctx context.Context) ([]string, error) {
	found, err := w.labelled(ctx, suffixLabel+"="+w.suffix, workspaceLabel)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, secret := range found {
		names = append(names, secret.Metadata.Labels[workspaceLabel])
	}
	return backend.WithDefault(names), nil
}

// Stored implements backend.Lister. Names are SUFFIX/WORKSPACE.
// It looks for no Lease, since Terraform stores an empty state before a first apply.
func (w *workspaces) Stored(ctx context.Context, _ string) ([]backend.Stored, error) {
	found, err := w.labelled(ctx, suffixLabel, workspaceLabel)
	var states []backend.Stored
	isListed := map[string]bool{}
	for _, secret := range found {
		withSuffix := *w
		withSuffix.suffix = secret.Metadata.Labels[suffixLabel]
		workspace := secret.Metadata.Labels[workspaceLabel]
		name := withSuffix.suffix + "/" + workspace
		if isListed[name] {
			continue
		}
		isListed[name] = true
		states = append(states, backend.Stored{
			Name: name, Group: withSuffix.suffix, Store: &store{workspaces: &withSuffix, workspace: workspace},
			Path: withSuffix.suffix, Query: backend.WorkspaceQuery(workspace), IsState: true, MayBeAbsent: true,
		})
	}
	return states, err
}

func spotOf(stored backend.Stored, _ url.Values) backend.Spot {
	suffix, workspace, _ := strings.Cut(stored.Name, "/")
	if suffix == rootSuffix {
		suffix = ""
	}
	return backend.Spot{Path: path.Join(suffix, backend.DefaultName), Workspace: workspace}
}

// storedInFolder names a suffix after a folder.
func storedInFolder(folder string, _ url.Values) (backend.Stored, error) {
	suffix := cmp.Or(SuffixFor(folder), rootSuffix)
	if err := checkName("secret_suffix", suffix); err != nil {
		return backend.Stored{}, err
	}
	return backend.Stored{Name: suffix + "/" + backend.DefaultWorkspace, Path: suffix}, nil
}

// SuffixFor spells a folder's name as a Secret's name allows.
func SuffixFor(folder string) string {
	suffix := strings.ToLower(strings.NewReplacer("/", "-", "_", "-", " ", "-").Replace(folder))
	if endsInNumber().MatchString(suffix) {
		suffix += "-state" // Terraform would take the number for that of a piece.
	}
	return suffix
}
