fibra_layer(records PUBLIC fibra::tensor)
