const notice = document.getElementById("notice");
const buttons = document.querySelectorAll("button");

// A random label, so that one phone's votes count as one person's.
let voter = crypto.getRandomValues(new Uint32Array(4)).join("-");
try {
  voter = localStorage.voter ??= voter;
} catch {
  // Storage is blocked: the label lasts as long as the page.
}

async function cast(button) {
  const body = JSON.stringify({ vote: Number(button.value), voter });
  const reply = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
  notice.classList.toggle("failed", !reply?.ok);
  if (reply?.ok) {
    for (const other of buttons) other.setAttribute("aria-pressed", other === button);
    notice.textContent = `Thank you. You voted: ${button.textContent.toLowerCase()}.`;
  } else {
    const refused = reply && reply.status < 500;
    notice.textContent = refused ? (await reply.json()).message : "Your vote was not sent. Please try again.";
  }
}

for (const button of buttons) button.addEventListener("click", () => cast(button));
