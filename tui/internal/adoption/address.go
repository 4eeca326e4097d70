package adoption

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

// freeAddress reads an address that an object could be adopted at. Whether it suits the configuration is for adoption to say.
func freeAddress(s *stage.Stage, text string) (statefile.Addr, error) {
	addr, err := statefile.ParseAddr(strings.TrimSpace(text))
	switch {
	case err != nil:
		return addr, err
	case addr.IsModule() || addr.Mode == statefile.Data:
		return addr, errors.New("give the address of a managed resource, as TYPE.NAME")
	case !tfconfig.IsIdentifier(addr.Name):
		return addr, errors.New("a name must start with a letter or an underscore")
	case len(s.Base.Select(addr)) > 0:
		return addr, fmt.Errorf("%s is already in the stored state", addr)
	case len(s.Working.Select(addr)) > 0:
		return addr, fmt.Errorf("a staged edit puts another object at %s", addr)
	}
	return addr, nil
}
