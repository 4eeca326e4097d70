package stateset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ErrNotAState means that a member has turned out to be some other file.
var ErrNotAState = errors.New("it is not a state")

// Read returns a member's bytes, which may be those of a damaged state. Its error is ErrNotAState for another kind
// of file, and backend.ErrNoState for a root module or workspace that has never been applied.
func (m Member) Read(ctx context.Context) ([]byte, error) {
	if m.Err != nil {
		return nil, m.Err
	}
	data, err := m.Target.Store.Read(ctx)
	refused, isRefused := errors.AsType[backend.RefusedContent](err)
	if isRefused && errors.Is(m.Check(refused.Object()), ErrNotAState) { // Only states are stored with a checksum.
		return nil, ErrNotAState
	}
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return nil, err
	}
	err = m.Check(data)
	if errors.Is(err, backend.ErrNoState) && hadState(ctx, m.Target.Store) {
		return nil, errors.New("its state was deleted or emptied, and the backend has kept versions of it. See `tfsurgeon history`")
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func hadState(ctx context.Context, store backend.Store) bool {
	keeper, ok := store.(backend.VersionKeeper)
	if !ok {
		return false
	}
	versions, _ := keeper.Versions(ctx) // A role that reads states need not be able to list these.
	return slices.ContainsFunc(versions, func(v backend.Version) bool { return v.Size > 0 })
}

// Check gives Read's error for bytes that were read another way. They are nil if no state is stored.
func (m Member) Check(data []byte) error {
	switch {
	case data == nil:
		return m.explainAbsence(backend.ErrNoState)
	case !m.IsState && !hasStateFields(data) && !isReorderedState(data):
		return ErrNotAState
	}
	return nil
}

// isReorderedState finds a state whose header a script has put last.
func isReorderedState(data []byte) bool {
	if !bytes.Contains(data, []byte(`"lineage"`)) {
		return false
	}
	state, err := statefile.Parse(data)
	return err == nil && state.Lineage() != ""
}

// explainAbsence keeps a state that should be there from passing for one that never was.
func (m Member) explainAbsence(absent error) error {
	location := m.Target.Store.Location()
	switch {
	case !m.IsState:
		return ErrNotAState
	case m.wasSeen:
		return errors.New("it is empty, or has just been deleted")
	case m.Target.Presumed && m.isOnlyWorkspace:
		return fmt.Errorf("it is not initialised, and there is no state at %s, where its backend block leads. Run `terraform init` there", location)
	case m.Target.MustExist && !m.Listed:
		return errors.New("no state is stored there")
	}
	if backup, err := os.Stat(location + ".backup"); filepath.IsAbs(location) && err == nil && backup.Size() > 0 {
		return errors.New("its state is empty or missing, although there is a backup of one. See `tfsurgeon doctor`")
	}
	return absent
}

// IsOtherFile reports a failure to parse that shows a file to be no state, and not a damaged one.
func IsOtherFile(m Member, err error) bool {
	failure, ok := errors.AsType[*statefile.ParseError](err)
	if !ok {
		return errors.Is(err, ErrNotAState)
	}
	// A root module that still leads to a retired state has its objects in a place that was not searched.
	isLeftBehind := failure.Problem == statefile.Retired && m.Target.RootDir == ""
	isKnownOther := failure.Problem == statefile.BackendRecord || isLeftBehind
	return isKnownOther || (failure.Problem == statefile.NotState && !m.IsState)
}

// headSize holds a state's header, even in UTF-16. A writer that sorts keys puts the lineage before all that is long but for checks.
const headSize = 4096

var stateField = lazy.Regexp(`"(serial"\s*:\s*\d|lineage"\s*:\s*"|encrypted_data"\s*:\s*"|check_results"\s*:)`)

// hasStateFields looks at the start of some JSON, so that it also recognises a state that is cut short.
func hasStateFields(data []byte) bool {
	head := strings.ReplaceAll(string(data[:min(len(data), headSize)]), "\x00", "")
	start := strings.TrimLeft(strings.ToValidUTF8(head, ""), "\ufeff \t\r\n")
	isObject := strings.HasPrefix(start, "{") || strings.HasPrefix(start, string(rune(backend.SpoiledByte)))
	return isObject && stateField().MatchString(start) && versionField().MatchString(start)
}

// versionField keeps other JSON with a serial number from passing for a damaged state.
var versionField = lazy.Regexp(`"(version"\s*:\s*\d|lineage"\s*:|check_results"\s*:)`)

func beginsLikeState(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	return hasStateFields(head), err
}
