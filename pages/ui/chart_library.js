// Loads Plotly once a tab.
function plotlyFrom(src) {
  return (window.plotlyLoading ??= new Promise((loaded, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onerror, onload: () => loaded(window.Plotly) }));
  }));
}
