package s3

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// StaleDigestError means that the digest row does not match the object, so Terraform refuses to read the state.
type StaleDigestError struct {
	Location, Table, Row string
	// Recorded is the row's MD5 and Actual the object's, which is "" if that is missing or empty.
	Recorded, Actual string
	// Version is the bucket's version that has the row's MD5, or "" if none was found.
	Version string
	// Superseded means that the object is a later state of that version's lineage.
	Superseded bool

	store *store
	data  []byte
}

// Mismatch names the object and the row, with both sums.
func (e *StaleDigestError) Mismatch() string {
	actual := "has the MD5 " + e.Actual
	if e.Actual == "" {
		actual = "is missing or empty"
	}
	return fmt.Sprintf("%s %s, but row %q of DynamoDB table %s records %q", e.Location, actual, e.Row, e.Table, e.Recorded)
}

func (e *StaleDigestError) Error() string {
	return "the digest is stale: " + e.Mismatch() + ". Run `tfsurgeon doctor` for the cure"
}

// Object returns the bytes that the row does not vouch for.
func (e *StaleDigestError) Object() []byte { return e.data }

// Digests implements backend.DigestKeeper.
func (s *store) Digests(ctx context.Context) (backend.Digests, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return backend.Digests{}, err
	}
	found, err := s.look(ctx, c)
	return backend.Digests{Recorded: found.digest, Actual: digestOf(found.data)}, err
}

// SetDigest implements backend.DigestSetter.
func (s *session) SetDigest(ctx context.Context, expected backend.Digests, digest string) error {
	found, err := s.Digests(ctx)
	if err != nil {
		return err
	}
	if found != expected {
		return backend.Changed(s.Location())
	}
	s.base = nil // It has the old digest.
	row := s.digestRow(s.clients)
	if digest == "" {
		err = row.deleteHolding(ctx, text(expected.Recorded))
	} else {
		err = row.put(ctx, digest, "")
	}
	if err != nil {
		return failure("update "+row.String(), err)
	}
	return nil
}

func digestOf(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	sum := md5.Sum(data)
	return hex.EncodeToString(sum[:])
}

func (s *store) digestRow(c *clients) row {
	return row{c.dynamodb, s.table, s.path() + "-md5", "Digest"}
}

func (s *store) getDigest(ctx context.Context, c *clients) (string, error) {
	value, _, err := s.digestRow(c).get(ctx)
	if err != nil {
		return "", failure("read "+s.digestRow(c).String(), err)
	}
	return textOf(value), nil
}

// checkDigest accepts a missing row, as Terraform does.
func (s *store) checkDigest(found snapshot) *StaleDigestError {
	if found.digest == "" {
		return nil
	}
	actual := digestOf(found.data)
	if strings.EqualFold(found.digest, actual) {
		return nil
	}
	return &StaleDigestError{
		Location: s.Location(), Table: s.table, Row: s.path() + "-md5", Recorded: found.digest, Actual: actual, store: s, data: found.data,
	}
}

const versionsSearched = 10

// findVersion looks for the state that the row vouches for. It may lack the right to, which is no error.
func (e *StaleDigestError) findVersion(ctx context.Context) {
	versions, _ := e.store.Versions(ctx)
	for _, version := range versions[:min(len(versions), versionsSearched)] {
		data, err := e.store.ReadVersion(ctx, version.ID)
		if err != nil || !strings.EqualFold(digestOf(data), e.Recorded) {
			continue
		}
		var then, now struct { // An encrypted state has these too.
			Serial  uint64
			Lineage string
		}
		e.Version = version.ID
		e.Superseded = json.Unmarshal(data, &then) == nil && json.Unmarshal(e.data, &now) == nil &&
			now.Lineage == then.Lineage && now.Serial > then.Serial
		return
	}
}
