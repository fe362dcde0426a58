package commands

func hashCommands() []command {
	return []command{}
}
