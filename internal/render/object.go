package render

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Object shows an object much as `terraform state show` does, masked.
func Object(style Style, o *statefile.Object, masker *secret.Masker) string {
	addr := o.Addr()
	heading := "# " + addr.String() + ":"
	if key := o.Ref().Deposed; key != "" {
		heading += " (deposed object " + key + ")"
	}
	if o.Tainted() {
		heading += " (tainted)"
	}
	lines := []string{style.Bold(Line(heading))}
	if provider := o.Provider(); provider != "" {
		lines = append(lines, style.Dim(Line("# provider: "+provider)))
	}
	if dependencies := o.Dependencies(); len(dependencies) > 0 {
		lines = append(lines, style.Dim(Line("# depends on: "+strings.Join(dependencies, ", "))))
	}
	keyword := "resource"
	if addr.Mode == statefile.Data {
		keyword = "data"
	}
	return fmt.Sprintf("%s\n%s %s %s %s\n", strings.Join(lines, "\n"), keyword, String(addr.Type), String(addr.Name), Value(masker.Attributes()))
}
