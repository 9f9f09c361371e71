prototypes: {}
