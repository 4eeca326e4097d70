package typefacts

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

var versionSuffix = lazy.Regexp(`_v\d+((alpha|beta)\d+)?$`)

// Family is the same for types that stand for the same objects, such as a deprecated one and its successor.
func Family(resourceType string) string {
	switch resourceType {
	case "null_resource":
		return "terraform_data"
	case "random_string":
		return "random_password"
	case "kubernetes_daemonset":
		return "kubernetes_daemon_set"
	case "aws_s3_bucket_object":
		return "aws_s3_object"
	}
	if rest, isALB := strings.CutPrefix(resourceType, "aws_alb"); isALB {
		return "aws_lb" + rest
	}
	return versionSuffix().ReplaceAllString(resourceType, "")
}

// RenamedArguments maps the arguments of one type to the names that they have in another.
func RenamedArguments(fromType, toType string) map[string]string {
	switch [2]string{fromType, toType} {
	case [2]string{"null_resource", "terraform_data"}:
		return map[string]string{"triggers": "triggers_replace"}
	case [2]string{"terraform_data", "null_resource"}:
		return map[string]string{"triggers_replace": "triggers"}
	}
	return nil
}

// RenamedReadings maps the attributes of one type to those that hold the same value in another.
func RenamedReadings(fromType, toType string) map[string]string {
	if fromType == "random_string" && toType == "random_password" {
		return map[string]string{"id": "result"} // A password's ID is always "none".
	}
	return RenamedArguments(fromType, toType)
}
