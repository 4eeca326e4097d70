package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/gcs"

func init() { drivers = append(drivers, gcs.Driver) }
