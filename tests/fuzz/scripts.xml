<eventscripts>
  <eventscript event="Take the torch">$global.coins += 2; $global.coins *= 3</eventscript>
  <eventscript event="Pull the red lever">
    $global.coins = ($global.coins - 1) * 2
  </eventscript>
</eventscripts>
