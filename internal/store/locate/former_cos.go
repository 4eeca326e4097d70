package locate

import (
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/cos"
)

// formerCOSLocation translates the name that a state in COS had while that backend had no driver.
func formerCOSLocation(former string) (location string, ok bool) {
	rawQuery, isCOS := strings.CutPrefix(former, bridgeScheme+"://cos?")
	if !isCOS {
		return "", false
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return "", false
	}
	return cos.Location(query.Get("bucket"), query.Get("prefix"), query.Get(workspaceKey), query.Get("key")), true
}
