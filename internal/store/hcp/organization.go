package hcp

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	tfe "github.com/hashicorp/go-tfe"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// organization holds workspaces. The project and the tags choose among them, and are given to a new one.
type organization struct {
	api             *api
	name            string
	settings        *backend.Settings
	isRemoteBackend bool

	project   string
	tags      []string
	tagValues map[string]string
}

func (o *organization) path(below string) string { return "organizations/" + o.name + "/" + below }

func (o *organization) hasTags() bool { return len(o.tags)+len(o.tagValues) > 0 }

func (o *organization) store(workspace string) *store {
	return &store{organization: o, api: o.api, name: workspace, location: Location(o.api.host.String(), o.name, workspace)}
}

// checkVisible tells a missing workspace from an organization that is misspelt, or closed to the token.
func (o *organization) checkVisible(ctx context.Context) error {
	return o.explain(o.api.get(ctx, o.path("entitlement-set"), nil, nil))
}

func (o *organization) explain(err error) error {
	if isNotFound(err) {
		return fmt.Errorf("%w: %s has no organization %q that this token may see", backend.ErrDenied, o.api.host, o.name)
	}
	return err
}

// matching names the workspaces that have the tags, are in the project, and have part in their name.
func (o *organization) matching(ctx context.Context, part string) ([]string, error) {
	query := url.Values{}
	if part != "" {
		query.Set("search[name]", part)
	}
	if len(o.tags) > 0 {
		query.Set("search[tags]", strings.Join(o.tags, ","))
	}
	for i, key := range slices.Sorted(maps.Keys(o.tagValues)) {
		query.Set(fmt.Sprintf("filter[tagged][%d][key]", i), key)
		query.Set(fmt.Sprintf("filter[tagged][%d][value]", i), o.tagValues[key])
	}
	if o.project != "" {
		id, err := o.projectID(ctx)
		if err != nil {
			return nil, err
		}
		query.Set("filter[project][id]", id)
	}
	workspaces, err := list[workspace](ctx, o.api, o.path("workspaces"), query)
	var names []string
	for _, w := range workspaces {
		names = append(names, w.Attributes.Name)
	}
	if err != nil {
		return names, fmt.Errorf("listing the workspaces of %s: %w", o.name, o.explain(err))
	}
	return names, nil
}

func (o *organization) projectID(ctx context.Context) (string, error) {
	projects, err := list[project](ctx, o.api, o.path("projects"), url.Values{"filter[names]": {o.project}})
	if err != nil {
		return "", fmt.Errorf("looking for project %q: %w", o.project, o.explain(err))
	}
	for _, p := range projects {
		if p.Attributes.Name == o.project {
			return p.ID, nil
		}
	}
	return "", fmt.Errorf("%w: organization %s has no project %q that this token may see", backend.ErrNoContainer, o.name, o.project)
}

// Stored implements backend.Lister.
func (o *organization) Stored(ctx context.Context, prefix string) ([]backend.Stored, error) {
	names, err := o.matching(ctx, prefix)
	slices.Sort(names)
	var found []backend.Stored
	for _, name := range slices.Compact(names) {
		stored := backend.Stored{Name: name, Path: name, IsState: true, MayBeAbsent: true}
		if checkName("workspace", name) == nil {
			stored.Store = o.store(name)
		}
		found = append(found, stored)
	}
	return found, err
}

// create makes a workspace with the organization's defaults.
func (o *organization) create(ctx context.Context, name string) error {
	options := &tfe.WorkspaceCreateOptions{Name: &name}
	for _, tag := range o.tags {
		options.Tags = append(options.Tags, &tfe.Tag{Name: tag})
	}
	for _, key := range slices.Sorted(maps.Keys(o.tagValues)) {
		options.TagBindings = append(options.TagBindings, &tfe.TagBinding{Key: key, Value: o.tagValues[key]})
	}
	if o.project != "" {
		id, err := o.projectID(ctx)
		if err != nil {
			return err
		}
		options.Project = &tfe.Project{ID: id}
	}
	return deniedIfHidden(o.api.send(ctx, http.MethodPost, o.path("workspaces"), options, nil))
}
