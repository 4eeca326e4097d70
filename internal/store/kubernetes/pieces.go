package kubernetes

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	// pieceSize is the most that a Secret holds.
	pieceSize = 1 << 20
	dataKey   = "tfstate"
	partInfix = "-part-"
)

// pieces are a state's Secrets by their number, which is 0 for the first.
type pieces map[int]object

func (p pieces) numbers() []int { return slices.Sorted(maps.Keys(p)) }

func (p pieces) isHalfWritten() bool {
	first := p[0].Data[dataKey]
	return len(first) > 0 && first[0] == backend.SpoiledByte
}

func (s *store) pieceName(number int) string {
	if number == 0 {
		return s.name()
	}
	return s.name() + partInfix + strconv.Itoa(number)
}

func (s *store) pieceNumber(name string) (number int, isPiece bool) {
	number, _ = strconv.Atoi(strings.TrimPrefix(name, s.name()+partInfix))
	return number, number >= 0 && name == s.pieceName(number)
}

// fetch returns the Secrets and the state in them, which is empty if there is none.
func (s *store) fetch(ctx context.Context) (pieces, []byte, error) {
	found, err := s.findPieces(ctx)
	var data []byte
	if err == nil {
		data, err = found.join()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", s.Location(), err)
	}
	return found, data, nil
}

// findPieces looks further than Terraform does, so as to notice a state that Terraform would overlook.
func (s *store) findPieces(ctx context.Context) (pieces, error) {
	listed, err := s.api.list(ctx, s.api.listing(secrets, suffixLabel+"="+s.suffix, workspaceLabel+"="+s.workspace))
	if err != nil {
		return nil, err
	}
	found := pieces{}
	for _, secret := range listed {
		if number, isPiece := s.pieceNumber(secret.Metadata.Name); isPiece {
			found[number] = secret
		} else if len(s.missingLabels(secret)) == 0 && !s.isReadByName() {
			return nil, fmt.Errorf("the Secret %s has this state's labels, so Terraform takes it for a piece. Remove its %s label", secret.Metadata.Name, stateLabel)
		}
	}
	if !found[0].exists() {
		first, err := s.api.get(ctx, secrets, s.name())
		if err != nil {
			return nil, err
		}
		if first.exists() {
			found[0] = first
		}
	}
	if len(found) == 0 {
		return found, s.api.checkNamespace(ctx)
	}
	return found, s.checkVisible(found)
}

// join expands the pieces. What is damaged comes back behind a SpoiledByte, so that it can be backed up and replaced, but never parsed.
func (p pieces) join() ([]byte, error) {
	if p.isHalfWritten() {
		return p[0].Data[dataKey], nil
	}
	var stream []byte
	for _, number := range p.numbers() {
		stream = append(stream, p[number].Data[dataKey]...)
	}
	if len(stream) == 0 && len(p) <= 1 {
		return nil, nil
	}
	data, err := textenc.MaxState.Gunzip(stream)
	// The stream was whole, and surplus pieces follow it. Terraform leaves that if it is killed, and reads it too.
	hasSurplus := errors.Is(err, gzip.ErrHeader) && len(data) > 0
	switch {
	case err == nil, hasSurplus:
		return data, nil
	case errors.Is(err, textenc.ErrTooLarge):
		return nil, err
	}
	return append([]byte{backend.SpoiledByte}, stream...), nil
}

// cut returns the content of each piece.
func cut(data []byte) ([][]byte, error) {
	stream := textenc.Gzip(data)
	// What is written must be within the limits on what is read.
	if _, err := textenc.MaxState.Gunzip(stream); err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(stream, pieceSize)), nil
}
