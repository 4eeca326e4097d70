// Package e2e tests the built program as users run it.
package e2e
