package importid

import (
	"slices"
	"strings"
)

// SplitARN returns the service, and the steps of the resource. It has no steps for any other text.
func SplitARN(arn string) (service string, steps []string) {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return "", nil
	}
	return parts[2], strings.FieldsFunc(parts[5], func(r rune) bool { return r == '/' || r == ':' })
}

// Within lists the import IDs that an ARN or a URL may hold, likeliest first.
func Within(locator string) []string {
	_, steps := SplitARN(locator)
	if len(steps) == 0 {
		path := strings.TrimSuffix(locator, "/")
		return []string{path[strings.LastIndex(path, "/")+1:]}
	}
	if scope := map[string]string{"regional": "REGIONAL", "global": "CLOUDFRONT"}[steps[0]]; scope != "" && len(steps) == 4 {
		return []string{steps[3] + "/" + steps[2] + "/" + scope}
	}
	last := steps[len(steps)-1]
	ids := []string{last, locator}
	if len(steps) > 2 {
		parent := steps[1]
		ids = append(ids, strings.Join(steps[1:], "/"), parent, parent+"/"+last, last+":"+parent, parent+":"+last)
	}
	if account := strings.Split(locator, ":")[4]; len(steps) > 1 {
		ids = append(ids, account+":"+strings.Join(steps[1:], ":"))
	}
	return slices.Compact(ids)
}
