// The filters of the index of suites.
const indexPage = document.getElementById("index");

function showIndex({ find = "", only = "" }) {
  const rows = [...indexPage.querySelectorAll("tbody tr")];
  for (const [name, value] of Object.entries({ find, only })) {
    const control = indexPage.querySelector(`[name=${name}]`);
    if (control.value !== value) control.value = value;
  }
  for (const row of rows) {
    const isNamed = row.querySelector("a").textContent.toLowerCase().includes(find.trim().toLowerCase());
    row.hidden = !isNamed || (only !== "" && !row.dataset.is.split(" ").includes(only));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  indexPage.querySelector("output").textContent = shown < rows.length ? `${shown} of ${rows.length} suites` : "";
}

indexPage?.querySelector(".controls").addEventListener("input", ({ target }) => amend({ [target.name]: target.value }));
