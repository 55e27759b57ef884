// jupyterlab-widgets 3.0.17 looks for a widget's state every 100 ms for two seconds, and gives up without a last look.
// State that came during the last wait is lost, and the page stays blank. This takes that look.
// Voila announces its app just after it runs this output, and just before the widget's output asks for the state.
queueMicrotask(() => {
  /** @type {{ get_model(id: string): Promise<unknown>, has_model(id: string): boolean } | undefined} */
  const manager = Reflect.get(window, "jupyterapp")?.widgetManager;
  if (!manager) return;
  const find = manager.get_model.bind(manager);
  manager.get_model = (id) => find(id).catch((error) => (manager.has_model(id) ? find(id) : Promise.reject(error)));
});
