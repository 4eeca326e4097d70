package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Move says that a migration has left a state behind. Each is a file named after its source, so that
// a write finds it without reading any transaction, and so that it outlasts pruning.
type Move struct {
	From locate.Place `json:"from"`
	To   locate.Place `json:"to"`
	// Lineage and Serial are those of the state that was copied.
	Lineage string    `json:"lineage"`
	Serial  uint64    `json:"serial"`
	Time    time.Time `json:"time"`
	// Transaction made the copy. It is "" if the migration found the copy made.
	Transaction string `json:"transaction,omitempty"`
	// Lifted is the move that had left the destination behind. Undoing this one brings it back.
	Lifted *Move `json:"lifted,omitempty"`

	path string // of its file, which is named after the location that its source had then
}

func (j *Journal) movesDir() string { return j.Dir("moved") }

func (j *Journal) movePath(location string) string {
	return filepath.Join(j.movesDir(), fmt.Sprintf("%x.json", sha256.Sum256([]byte(location))))
}

// MoveFrom returns the move that left the state at location behind, or nil.
func (j *Journal) MoveFrom(location string) (*Move, error) {
	move, err := readMove(j.movePath(location))
	if move != nil || err != nil || !locate.MayHaveFormerName(location) {
		return move, err
	}
	moves, err := j.movesWhere(func(m *Move) bool { return m.From.Location == location })
	if len(moves) == 0 {
		return nil, err
	}
	return moves[0], nil
}

// MovesTo returns the moves that led to location.
func (j *Journal) MovesTo(location string) ([]*Move, error) {
	return j.movesWhere(func(m *Move) bool { return m.To.Location == location })
}

func (j *Journal) movesWhere(matches func(*Move) bool) ([]*Move, error) {
	entries, err := os.ReadDir(j.movesDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var moves []*Move
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		move, err := readMove(filepath.Join(j.movesDir(), entry.Name()))
		if err != nil {
			return nil, err
		}
		if move != nil && matches(move) {
			moves = append(moves, move)
		}
	}
	return moves, nil
}

func readMove(path string) (*Move, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether this state has been migrated: %w", err)
	}
	var move Move
	if err := json.Unmarshal(data, &move); err != nil {
		return nil, fmt.Errorf("%s, which records a migration, is damaged (%w). Delete it if the state is still in use", path, err)
	}
	move.path = path
	for _, place := range []*locate.Place{&move.From, &move.To} {
		if current := locate.CurrentLocation(*place); locate.MayHaveFormerName(current) {
			place.Location = current
		}
	}
	return &move, nil
}

// RecordMove marks a move's source as left behind, and its destination as in use.
func (j *Journal) RecordMove(move Move) error {
	lifted, err := j.MoveFrom(move.To.Location)
	if err != nil {
		return err
	}
	if lifted != nil {
		lifted.Lifted = nil
		move.Lifted = lifted
	}
	if err := j.saveMove(&move); err != nil {
		return err
	}
	return j.ForgetMove(move.To.Location)
}

// RevertMove takes back the move between two locations, if that is the one in effect.
func (j *Journal) RevertMove(from, to string) error {
	move, err := j.MoveFrom(from)
	if err != nil || move == nil || move.To.Location != to {
		return err
	}
	if move.Lifted != nil {
		if err := j.saveMove(move.Lifted); err != nil {
			return err
		}
	}
	return j.ForgetMove(from)
}

// ForgetMove marks the state at location as in use.
func (j *Journal) ForgetMove(location string) error {
	if err := disk.Remove(j.movePath(location)); err != nil {
		return err
	}
	underFormerName, err := j.MoveFrom(location)
	if underFormerName == nil {
		return err
	}
	return disk.Remove(underFormerName.path)
}

func (j *Journal) saveMove(move *Move) error {
	data, err := json.MarshalIndent(move, "", "  ")
	if err != nil {
		return err
	}
	if _, err := disk.MakeDirs(j.movesDir(), dirMode); err != nil {
		return err
	}
	return disk.Replace(j.movePath(move.From.Location), append(data, '\n'), fileMode)
}
