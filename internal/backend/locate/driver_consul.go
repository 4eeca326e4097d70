package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/consul"

func init() { drivers = append(drivers, consul.Driver) }
