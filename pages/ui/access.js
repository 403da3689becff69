// Runs in every tab of a shared server: keeps the cookies that the page gives it, and follows a sign-out in any tab.
({ cookies, channel, logout, leaving }) => {
  for (const cookie of cookies) {
    document.cookie = `${cookie}; path=/; samesite=lax${location.protocol === "https:" ? "; secure" : ""}`;
  }
  const tabs = (window.shapewrightTabs ??= new BroadcastChannel(channel));
  tabs.onmessage = () => location.replace(logout);
  if (leaving) {
    tabs.postMessage("signed out");
    location.replace(logout);
  }
}
