package backend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// VersionPrefix starts the name of one of a store's own versions.
const VersionPrefix = "version:"

// mostCandidates bounds the versions that an ambiguous ID lists.
const mostCandidates = 20

// Version is a state that the store itself has kept.
type Version struct {
	ID      string
	Time    time.Time
	Size    int64
	Current bool
	// Deleted marks the deletion of the state. It has no content.
	Deleted bool
	// Mutable means that a later write may take the same ID. Otherwise an ID always stands for the same bytes.
	Mutable bool
}

// VersionKeeper is a Store that keeps earlier versions. Its methods are safe for concurrent use.
type VersionKeeper interface {
	// Versions lists them all, newest first. There are none if versioning is off.
	Versions(ctx context.Context) ([]Version, error)
	// ReadVersion takes a whole ID.
	ReadVersion(ctx context.Context, id string) ([]byte, error)
}

// KeeperOf returns the store's versions, or an error that says that it has none.
func KeeperOf(store Store) (VersionKeeper, error) {
	keeper, ok := store.(VersionKeeper)
	if !ok {
		return nil, fmt.Errorf("%s has no versions of its own to read; `tfsurgeon history` lists the journal's transactions, which `tfsurgeon undo` takes back", store.Location())
	}
	return keeper, nil
}

// ErrNoVersion means that no listed version has an ID that starts as given.
var ErrNoVersion = errors.New("no such version")

// FindVersion returns the position of the version with an ID, or of the only one whose ID starts so.
func FindVersion(versions []Version, prefix string) (int, error) {
	if prefix == "" { // A store would take that for its current version.
		return 0, errors.New("a version needs its ID, as `tfsurgeon history` lists it")
	}
	var found []int
	for i, version := range versions {
		if version.ID == prefix {
			return i, nil
		}
		if strings.HasPrefix(version.ID, prefix) {
			found = append(found, i)
		}
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("%w: %q; `tfsurgeon history` lists those that are kept", ErrNoVersion, prefix)
	case 1:
		return found[0], nil
	}
	candidates := ""
	for _, i := range found[:min(len(found), mostCandidates)] {
		candidates += fmt.Sprintf("\n  %s%s  %s", VersionPrefix, versions[i].ID, versions[i].Time.Local().Format(time.DateTime))
	}
	if len(found) > mostCandidates {
		candidates += fmt.Sprintf("\n  and %d more", len(found)-mostCandidates)
	}
	return 0, fmt.Errorf("%q starts several version IDs; give more of it:%s", prefix, candidates)
}

// ReadVersion returns the whole ID and the bytes of the version that FindVersion finds.
// A whole ID needs no right to list the versions.
func ReadVersion(ctx context.Context, store Store, prefix string) (id string, data []byte, err error) {
	keeper, err := KeeperOf(store)
	if err != nil {
		return "", nil, err
	}
	versions, listErr := keeper.Versions(ctx)
	i, err := FindVersion(versions, prefix)
	switch {
	case errors.Is(err, ErrNoVersion):
		id = prefix
	case err != nil:
		return "", nil, err
	case versions[i].Deleted:
		return "", nil, fmt.Errorf("version %q marks the deletion of the state, and holds nothing; `tfsurgeon history` lists the one before it", versions[i].ID)
	default:
		id = versions[i].ID
	}
	data, err = keeper.ReadVersion(ctx, id)
	if err != nil {
		return "", nil, fmt.Errorf("cannot read version %q (`tfsurgeon history` lists them): %w", id, errors.Join(err, listErr))
	}
	return id, data, nil
}
