package commands

func clusterCommands() []command {
	family := []command{
		{"cluster", -2, 0, nil, nil},
		{"readonly", 1, 0, nil, refuseCluster},
		{"readwrite", 1, 0, nil, refuseCluster},
	}
	for name, arity := range clusterArities {
		family = append(family, command{"cluster|" + name, arity, 0, nil, refuseCluster})
	}
	return family
}

// clusterArities has the subcommands of CLUSTER, as COMMAND INFO gives them. Redis
// checks the name and the arity before it refuses.
var clusterArities = map[string]int{
	"addslots": -3, "addslotsrange": -4, "bumpepoch": 2, "count-failure-reports": 3, "countkeysinslot": 3,
	"delslots": -3, "delslotsrange": -4, "failover": -2, "flushslots": 2, "forget": 3, "getkeysinslot": 4,
	"help": 2, "info": 2, "keyslot": 3, "links": 2, "meet": -4, "migration": -4, "myid": 2, "myshardid": 2,
	"nodes": 2, "replicas": 3, "replicate": 3, "reset": -2, "saveconfig": 2, "set-config-epoch": 3,
	"setslot": -4, "shards": 2, "slaves": 3, "slot-stats": -4, "slots": 2, "syncslots": -3,
}

func refuseCluster(*client, []string) error {
	return errorf("This instance has cluster support disabled")
}
